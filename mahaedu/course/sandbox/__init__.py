"""Running students' functions apart from the key."""
