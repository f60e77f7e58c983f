# The tenth Debian service, which is larger than the other nine together.
packages: [postgresql]
