"""The search for the settings that mend one shape error."""
