"""`python -m gateway` is `agil-gateway`."""

from gateway.cli import main

if __name__ == "__main__":
    main(prog_name="agil-gateway")
