"""The parts of a report, each as blocks and JSON. `contents` lists them."""
