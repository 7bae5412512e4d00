"""All that one visitor has open, as plain values. The app's widgets only show and change them."""
