"""What is kept in the user data folder."""
