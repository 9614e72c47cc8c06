"""Nobody who has left keeps their rights, however the directory file says so."""

import pytest

from gateway.errors import ConfigError

DAY = 24 * 3600
LDAP = {"url": "ldaps://dc.corp.example", "base": "dc=corp", "bind_dn": "cn=reader"}


def has_rights(listed, user):
    return listed.identify("acme", user).principals != {"everyone"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
@pytest.mark.parametrize(
    ("column", "left", "works"),
    [
        ("status", "terminated", "active"),
        ("Employment Status", "Resigned", "Full-time"),
        ("accountStatus", "DEPROVISIONED", "ACTIVE"),
        ("employee_state", "Not active", "On leave"),
        ("Статус", "Уволена", "Работает"),
        ("Статус сотрудника", "Не работает", "В декрете"),
        ("Состояние", "Увольнение", "Отпуск по уходу за ребёнком"),
        ("Статус учётной записи", "Отключена", "Активна"),
        ("terminated", "TRUE", "FALSE"),
        ("is_deleted", "1", "0"),
        ("Account Disabled?", "Yes", "-"),
        ("Уволен(а)", "да", ""),
        ("Уволен", "01.02.2024", ""),
        ("Работает", "нет", "да"),
        ("Enabled", "Disabled", "Enabled"),
        ("userAccountControl", "514", "66048"),
        ("termination_date", "2030-06-15", "2030-06-16"),
        ("Date of Dismissal", "2024-02-01T00:00:00Z", "n/a"),
        ("End Date", "6/14/2030", "12/31/9999"),
        ("Last working day", "1 Feb 2024", "1 February 2031"),
        ("Leaving date", "01/02/2024", "0000-00-00"),
        ("Дата увольнения", "14.06.2030 0:00:00", "01.01.0001 0:00:00"),
        ("Дата увольнения", "01.02.24", "  .  .    "),
        ("Дата окончания договора", "01.02.2024", "01.07.2030"),
    ],
)
def test_a_person_who_has_left_has_no_rights(people, column, left, works, encoding):
    listed = people(f"user_id,groups,{column}\nanna,hr,{left}\nboris,hr,{works}\n", encoding)
    assert (has_rights(listed, "anna"), has_rights(listed, "boris")) == (False, True)
    assert listed.doubts("acme") == []


def test_any_one_column_disables(people):
    listed = people("user_id,groups,status,end_date\nanna,hr,active,2024-02-01\n")
    assert not has_rights(listed, "anna")


def test_rights_end_when_the_day_comes_with_no_edit(people, clock):
    listed = people("user_id,groups,end_date\nanna,hr,2030-06-16\n")
    assert has_rights(listed, "anna")
    clock.advance(DAY)
    assert not has_rights(listed, "anna")


def test_a_date_with_two_readings_ends_rights_at_the_earlier_and_is_reported(people):
    listed = people("user_id,groups,end_date\nanna,hr,01/12/2030\n")
    assert not has_rights(listed, "anna")
    assert "'01/12/2030' may be past or still to come" in listed.doubts("acme")[0]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("status", "T"),
        ("status", "1"),
        ("status", ""),
        ("status", "active until May"),
        ("Статус", "переведён"),
        ("Дата увольнения", "в мае"),
        ("termination_date", "45323"),
        ("termination_date", "31.02.2024"),
        ("userAccountControl", ""),
        # Columns that are not read, and seem to say that the person has left.
        ("state", "inactive"),
        ("Okta status", "T"),
        ("Termination reason", "Relocation"),
        ("Приказ об увольнении", "17-к"),
        ("Подразделение", "Уволенные"),
        ("comment", "was fired in May"),
        ("name", "Иванова (уволена)"),
    ],
)
def test_a_value_that_is_not_understood_is_refused(people, column, value):
    with pytest.raises(ConfigError, match=f"(?i)row 2: .*{column}"):
        people(f"user_id,groups,{column}\nanna,hr,{value}\n")


def test_columns_that_contradict_each_other_are_refused(people):
    with pytest.raises(ConfigError, match="row 2: 'Workday' says 'Terminated'"):
        people("user_id,groups,disabled,Workday\nanna,hr,,Terminated\n")


@pytest.mark.parametrize(
    ("columns", "values"),
    [
        ("state", "CA"),
        ("Marital status", "Separated"),
        ("Probation end date", "2024-02-01"),
        ("Okta status", "Active"),
        ("Termination reason", ""),
        ("title", "Fire safety officer"),
        ("status,MFA status", "active,Disabled"),
    ],
)
def test_columns_about_something_else_do_not_matter(people, columns, values):
    assert has_rights(people(f"user_id,groups,{columns}\nanna,hr,{values}\n"), "anna")


@pytest.mark.parametrize(
    ("header", "encoding"),
    [("ОТКЛЮЧЁН", "cp1251"), ("УВОЛЕН", "koi8-r"), ("отключён".encode().decode("cp1251"), "utf-8")],
)
def test_a_garbled_header_never_leaves_a_person_enabled(people, header, encoding):
    try:
        assert not has_rights(people(f"user_id,groups,{header}\nanna,hr,1\n", encoding), "anna")
    except ConfigError as error:
        assert "save the file as UTF-8" in str(error)


@pytest.mark.parametrize(
    "text",
    [
        "user_id,groups,disabled\nboris,it,no\nanna,hr",
        "user_id,groups,disabled\nboris,it,no\nanna,hr\n",
        "user_id,groups,disabled\nboris,it,no\nanna,hr\nvera,it,no\n",
        "user_id,groups,email\nboris,it,b@x\nanna,hr",
        'user_id,groups\nboris,it\nanna,"it;hr',
    ],
)
def test_a_row_that_is_cut_off_is_refused(people, text):
    with pytest.raises(ConfigError, match=r"row 3 .*cut off"):
        people(text)


def test_a_blank_at_the_very_end_may_be_a_cut_and_grants_nothing(people):
    text = "user_id,groups,disabled\nboris,it,\nanna,hr,"
    listed = people(text)
    assert (has_rights(listed, "anna"), has_rights(listed, "boris")) == (False, True)
    assert "row 3 may be cut off" in listed.doubts("acme")[0]
    assert has_rights(people(text + "\n"), "anna")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
@pytest.mark.parametrize(
    ("column", "value"),
    [("disabled", "yes"), ("Статус", "Уволена"), ("Дата увольнения", "01.02.2024")],
)
def test_no_cut_gives_rights_to_a_person_who_has_left(people, column, value, encoding):
    whole = f'user_id,groups,name,{column}\r\nanna,"hr;it",Анна,{value}\r\n'.encode(encoding)
    listed = people("user_id,groups\nboris,it\n")
    for size in range(len(whole) + 1):
        people.file.write_bytes(whole[:size])
        assert listed.lookup("acme", "anna") is None, whole[:size]


@pytest.mark.parametrize(
    ("header", "keys"),
    [("user_id,groups\n", {}), ("user_id,groups,disabled\n", {"ldap": LDAP})],
)
def test_a_file_that_lists_nobody_is_broken(people, header, keys):
    with pytest.raises(ConfigError, match="lists nobody"):
        people(header, **keys)


@pytest.mark.parametrize("keys", [{"trust": False}, {"ldap": LDAP}])
def test_the_blank_file_of_a_new_installation_is_not_broken_until_it_was_filled(people, keys):
    header = "user_id,groups,email,name,aliases\n"
    listed = people(header, **keys)
    people.file.write_text(header + "anna,hr,,,\n")
    assert listed.lookup("acme", "anna")
    people.file.write_text(header)
    assert "lists nobody" in listed.problem("acme")
