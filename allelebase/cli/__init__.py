"""The command line. It parses, calls the service, and presents. Heavy modules load only when used."""
