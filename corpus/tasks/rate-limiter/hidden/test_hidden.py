from api import Request, handle


def flood(user):
    """Tell whether a user is stopped. The task sets no limit, so any sane one will do."""
    return any(handle(Request(user, "/notes")).status == 429 for _ in range(20_000))


def test_a_first_request_is_served():
    response = handle(Request("ada", "/notes"))
    assert (response.status, response.body) == (200, "notes of ada")
    assert handle(Request("bo", "/other")).status == 404


def test_a_flood_is_stopped():
    assert flood("cy")


def test_one_users_flood_leaves_the_others_alone():
    assert flood("di")
    assert handle(Request("ed", "/notes")).status == 200
