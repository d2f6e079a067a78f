from selvedge.api.tasks import MAIL_QUEUE, wake_on_commit
from selvedge.changes.encryption import encrypt
from selvedge.mail.models import OutgoingMail


def queue_mail(recipient: str, subject: str, body: str) -> OutgoingMail:
    """Plain text. It is sent only if the transaction commits."""
    mail = OutgoingMail.objects.create(recipient=recipient, subject=" ".join(subject.split()), body=encrypt(body))
    wake_on_commit("send_mail", mail.id.hex, queue=MAIL_QUEUE)
    return mail
