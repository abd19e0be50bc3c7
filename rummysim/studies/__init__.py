"""Plans and carries out each command. The functions of the Python API are here."""
