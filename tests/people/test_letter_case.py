import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from gateway.cli import main
from gateway.errors import ConfigError
from gateway.people import snapshots
from gateway.people.letter_case import CaselessAccount, folded, spellings
from gateway.people.roster import Roster
from rag_index.sources.accounts import Account
from tests.sources.company import DOOR, FOLDER
from tests.sources.company import ask as ask_for_the_code
from tests.sources.conftest import company, serve  # noqa: F401

IVAN = "user_id,groups\nIvan.Petrov,hr\n"


def test_the_file_tells_spellings_apart_unless_it_is_said_to_ignore_case(people):
    assert "staff" not in people(IVAN).identify("acme", "ivan.petrov").principals
    ivan = people(IVAN, directory_ignores_case=True).identify("acme", "IVAN.petrov")
    assert ivan.id == "Ivan.Petrov"
    assert {"group:hr", "user:Ivan.Petrov", "user:ivan.petrov"} <= ivan.principals


def test_a_file_that_ignores_case_cannot_list_two_spellings(people):
    assert people(IVAN + "ivan.petrov,it\n").count("acme") == 2
    with pytest.raises(ConfigError, match=r"row 3: 'ivan.petrov' already belongs to 'Ivan.Petrov'"):
        people(IVAN + "ivan.petrov,it\n", directory_ignores_case=True)


def test_the_files_spelling_joins_the_account_of_a_directory_that_ignores_case():
    listed, ldap = Account("ivan", groups=("hr",)), CaselessAccount("Ivan", groups=("it",))
    found = Roster([[listed], [ldap]]).find("IVAN")
    assert (found.id, found.groups) == ("ivan", ("hr", "it"))


def test_an_account_that_could_be_either_of_two_people_gives_neither_its_rights():
    listed = [Account("ivan"), Account("IVAN")]
    roster = Roster([listed, [CaselessAccount("Ivan", groups=("board",))]])
    assert roster.find("ivan").disabled and roster.find("IVAN").disabled
    assert roster.collisions() == ["IVAN", "ivan"]


def test_a_sign_that_only_lowers_to_a_letter_does_not_open_an_email():
    roster = Roster([[Account("kate", email="kate@corp.example")]])
    assert roster.find("Kate@corp.example").id == "kate"
    assert roster.find("\N{KELVIN SIGN}ate@corp.example") is None


def test_a_sign_that_only_lowers_to_a_letter_is_not_that_letter():
    assert Roster([[CaselessAccount("kim")]]).find("\N{KELVIN SIGN}im") is None
    assert Roster([[CaselessAccount("Иван")]]).find("иВАН").id == "Иван"


@given(st.lists(st.tuples(st.sampled_from("abя.7"), st.booleans()), max_size=8))
def test_every_spelling_of_a_login_is_tried(letters):
    typed = "".join(char.upper() if is_upper else char for char, is_upper in letters)
    assert typed in spellings(folded(typed))


def test_a_long_id_is_tried_word_by_word():
    address = "konstantin.rozhdestvensky@corp.example"
    assert "Konstantin.Rozhdestvensky@CORP.example" in spellings(address)


@pytest.mark.anyio
@pytest.mark.parametrize("has_left", [False, True])
async def test_erase_reaches_every_spelling_and_nobody_else(company, serve, has_left):  # noqa: F811
    company.write("office.md", DOOR)
    company.configure(FOLDER | {"audience": ["everyone"]})
    company.sync()
    users = {"ivan.petrov": "zebra1", "iVAN.Petrov": "zebra2", "ivan.petrova": "zebra3"}
    async with serve() as site:
        for user, marker in users.items():
            await ask_for_the_code(site, user, f"What is the door code? {marker}")
    (company.root / "people.csv").write_text("user_id,groups\nanna,\n" if has_left else IVAN)
    company.configure(FOLDER, directory_ignores_case=True)

    def stored():
        files = b"".join(file.read_bytes() for file in company.root.glob("data/state.db*"))
        return [marker for marker in users.values() if marker.encode() in files]

    assert stored() == ["zebra1", "zebra2", "zebra3"]
    arguments = ["erase", "--user", "Ivan.Petrov", "--config", str(company.config)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert stored() == ["zebra3"]


@pytest.mark.parametrize("cloud", [False, True])
def test_confluences_usernames_ignore_case_and_its_cloud_ids_do_not(company, cloud):  # noqa: F811
    site = {"url": "https://wiki.example", "spaces": ["HR"], "cloud": cloud}
    company.configure({"namespace": "wiki", "audience": ["staff"], "confluence": site})
    with company.db.write() as conn:
        accounts = [Account("Ivan", groups=("editors",))]
        snapshots.save(conn, "acme", "wiki/confluence", accounts, company.clock())
    assert ("group:editors" in company.asker("ivan").principals) is not cloud
