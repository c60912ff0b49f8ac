"""What imports lead to: which modules exist, what they hold, and in what order they load."""
