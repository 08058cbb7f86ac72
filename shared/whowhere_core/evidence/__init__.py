"""What the analysers find in one video, before anyone is named."""
