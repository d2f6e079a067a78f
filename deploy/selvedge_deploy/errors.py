class StackError(Exception):
    """Something the operator can put right. The command line prints the message, without a traceback."""
