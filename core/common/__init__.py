"""What every part of Subtyper uses: errors, declared settings, and wording."""
