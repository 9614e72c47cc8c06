"""The gateway under load and faults. All traffic is bounded, and stays on loopback."""
