import pytest
from click.testing import CliRunner

from tests.archive.people.conftest import bind_quick as bind_quick
from tests.archive.people.conftest import studio as studio
from tests.archive.people.conftest import user as user
from whowhere.cli import main
from whowhere_core.access.keys import KeyRequest, create_key


@pytest.fixture
def key_for(context):
    """Makes a key of a role, and gives the header that carries it."""

    def make(role):
        with context.database.write() as session:
            made = create_key(session, KeyRequest(name=f"{role} desk", role=role))
        return {"Authorization": f"Bearer {made.key}"}

    return make


@pytest.fixture
def shell(context):
    """Runs a `whowhere` command on the test's archive."""
    url = context.settings.database_url
    environment = {
        "WHOWHERE_ARCHIVE": str(context.settings.archive),
        "WHOWHERE_DATABASE_URL": url and url.get_secret_value(),
    }

    def run(*arguments, status=0):
        result = CliRunner(env=environment).invoke(
            main, list(map(str, arguments)), None, None, False
        )
        assert result.exit_code == status, result.output
        return result

    return run
