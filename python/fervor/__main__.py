"""What the `fervor` command runs for its subcommands on language models."""

from fervor._src.serving.commands import main

if __name__ == "__main__":
    main()
