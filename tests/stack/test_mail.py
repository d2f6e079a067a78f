"""Mail, from the API through Celery and SMTP to the local stack's folder."""

import secrets
import subprocess

from tests.support.stack import SELVEDGE


def invite(stack):
    email = f"guest-{secrets.token_hex(4)}@example.test"
    role = stack.api("GET", f"/accounts/{stack.account}/roles")[0]["id"]
    stack.api("POST", f"/accounts/{stack.account}/members", {"email": email, "roles": [role]})
    return email


def test_a_developer_reads_an_invitation_with_one_command(stack):
    email = invite(stack)
    text = stack.mail_to(email, f"{stack.info['dashboard']}/invitation#")
    command = [SELVEDGE, "mail", "--data-dir", stack.data_dir, "--to", email]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert f"To: {email}\nSubject: Join Demo on Selvedge\n\n{text}" in printed


def test_mail_outlives_a_lost_wake_up_call_and_waits_for_no_slow_work(stack):
    with stack.frozen("slow"):
        with stack.down("redis"):
            email = invite(stack)
        assert "/invitation#" in stack.mail_to(email)
    stack.wait_until_whole()
