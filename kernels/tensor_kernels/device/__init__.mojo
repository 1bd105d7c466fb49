"""The schedules of a graph that runs on a GPU. Nothing is vectorised: a thread holds scalars."""
