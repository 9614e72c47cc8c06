import sys


def test_the_demo_runs_from_a_wheel_and_from_a_git_url(checkout, run, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", checkout)
    run(sys.executable, "-m", "venv", "venv")
    pip, gateway = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/agil-gateway"
    for source in (next(tmp_path.glob("dist/*.whl")), f"git+{checkout.as_uri()}"):
        run(pip, "install", "--constraint", checkout / "constraints.txt", source)
        assert "200 held" in run(gateway, "demo", "--once", "--no-model")
        run(pip, "uninstall", "--yes", "agil-gateway")
