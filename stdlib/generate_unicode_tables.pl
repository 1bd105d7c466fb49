#!/usr/bin/env perl
# Prints std/collections/string/_unicode_tables.mojo from the Unicode data that ships with Perl.
use strict;
use warnings;
use Unicode::UCD qw(prop_invlist prop_invmap search_invlist);

sub print_table {
    my ($name, $meaning, @values) = @_;
    print "\ncomptime $name: Array[Int32, ", scalar @values, "] = [\n";
    print "    ", join(", ", splice(@values, 0, 8)), ",\n" while @values;
    print "]\n\"\"\"$meaning\"\"\"\n";
}

sub print_case_table {
    my ($name, $property) = @_;
    my ($starts, $targets) = prop_invmap($property);
    my @rows;
    for my $range (0 .. $#$starts - 1) {
        next unless $targets->[$range];
        my $delta = $targets->[$range] - $starts->[$range];
        for my $point ($starts->[$range] .. $starts->[$range + 1] - 1) {
            my $row = $rows[-1];
            my $gap = $row ? $point - $row->[1] : 0;
            if ($row && $row->[3] == $delta && $gap <= 2
                && ($row->[0] == $row->[1] || $row->[2] == $gap)) {
                @$row[1, 2] = ($point, $gap);
            } else {
                push @rows, [$point, $point, 1, $delta];
            }
        }
    }
    print_table($name, "Rows of a first and a last code point, a stride, and what to add.",
        map { @$_ } @rows);
}

sub print_expansion_table {
    my ($starts, $targets) = prop_invmap("Uppercase_Mapping");
    my @rows = map { ($starts->[$_], (@{ $targets->[$_] }, 0)[0 .. 2]) }
        grep { ref $targets->[$_] } 0 .. $#$starts;
    print_table("_UPPER_EXPANSIONS",
        "Rows of a code point and the two or three that are its upper case, padded with zero.",
        @rows);
}

sub print_grapheme_table {
    my @names = qw(Other CR LF Control Extend ZWJ Regional_Indicator Prepend SpacingMark L V T
        LV LVT Pictograph Consonant);
    my %number = map { $names[$_] => $_ } 0 .. $#names;
    $number{LV} = $number{LVT};
    my ($starts, $classes) = prop_invmap("Grapheme_Cluster_Break");
    my @pictographs = prop_invlist("Extended_Pictographic");
    my @consonants = prop_invlist("Indic_Syllabic_Category=Consonant");
    my $forms_conjuncts = qr/[\p{sc=Beng}\p{sc=Deva}\p{sc=Gujr}\p{sc=Mlym}\p{sc=Orya}\p{sc=Telu}]/;
    my @rows;
    for my $point (sort { $a <=> $b } @$starts, @pictographs, @consonants) {
        my $is_pictograph = (search_invlist(\@pictographs, $point) // 1) % 2 == 0;
        my $name = $is_pictograph ? "Pictograph" : $classes->[search_invlist($starts, $point)];
        $name = "Consonant" if chr($point) =~ /(?=\p{InSC=Consonant})$forms_conjuncts/;
        my $class = $number{$name} // die "unknown grapheme class $name";
        push @rows, $point << 4 | $class unless @rows && ($rows[-1] & 15) == $class;
    }
    print_table("_GRAPHEME_CLASSES", "The first code point of each run, above four bits of class.",
        @rows);
}

print '"""Data of Unicode ', Unicode::UCD::UnicodeVersion(),
    ', written by `stdlib/generate_unicode_tables.pl`."""', "\n# fmt: off\n";
print_case_table("_TO_LOWER", "Simple_Lowercase_Mapping");
print_case_table("_TO_UPPER", "Simple_Uppercase_Mapping");
print_expansion_table();
print_grapheme_table();
