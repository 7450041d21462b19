"""What every other folder uses: errors, compiling, threads and resizing."""
