"""The driver's errors in plain words, each with its cure."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from ...loaders.errors import InputError, UnreachableError
from .drivers import CA_VARIABLE, is_routed

_REFUSALS = re.compile(r"\.(Security|Database)\.|\.Terminated|\.InvalidBookmark")
_GIVEN_UP = re.compile("needs to be restarted|Could not append transaction")
_AFTER_A_FULL_DISK = (
    "Kill its process, since a gentle stop may now damage its transaction log. "
    "Then free some space, and start it."
)


class GivenUpError(UnreachableError):
    """Neo4j could not write, and serves nothing until it is started again."""


@contextmanager
def plain_errors(where: str, *, own: bool) -> Iterator[None]:
    """`own` tells the user's own server from the local one."""
    try:
        yield
    except exceptions.AuthError as error:
        raise UnreachableError(
            f"Neo4j at {where} refused the login. Set NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from error
    except exceptions.ConfigurationError as error:
        raise InputError(f"{where} is not a usable Neo4j address: {error}") from error
    except exceptions.IncompleteCommit as error:
        raise UnreachableError(
            f"Neo4j at {where} went away during a commit. Nothing is half written: "
            "`headwater ingests` shows whether this one landed, and it is safe to repeat."
        ) from error
    except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
        cure = (
            _cure(where, error)
            if own
            else "Run the command again, which starts it; `headwater db status` names its log."
        )
        raise UnreachableError(f"Neo4j at {where} cannot be reached. {cure}") from error
    except exceptions.ConnectionAcquisitionTimeoutError as error:
        raise UnreachableError(f"Neo4j at {where} does not answer in time.") from error
    except (exceptions.NotALeader, exceptions.ForbiddenOnReadOnlyDatabase) as error:
        cure = "" if is_routed(where) else " For a cluster, begin the address with neo4j."
        raise UnreachableError(f"Neo4j at {where} takes no writes now.{cure}") from error
    except (exceptions.TransientError, exceptions.DatabaseError) as error:
        if _GIVEN_UP.search(error.message or ""):
            cure = _AFTER_A_FULL_DISK if own else "Free some space, and try again."
            raise GivenUpError(
                f"Neo4j at {where} has stopped taking writes, as it does when its disk is full. "
                f"{cure} Its log has the cause."
            ) from error
        raise UnreachableError(f"Neo4j at {where} could not do it: {error.message}") from error
    except exceptions.ClientError as error:
        if _REFUSALS.search(error.code or ""):
            raise UnreachableError(f"Neo4j at {where} refused: {error.message}") from error
        raise
    except UnicodeEncodeError as error:
        raise InputError("A name holds bytes that are not text. Rename it, in UTF-8.") from error
    except ValueError as error:
        if str(error).startswith("Cannot resolve address"):
            raise UnreachableError(f"The host of {where} is unknown.") from error
        raise


def _cure(where: str, error: Exception) -> str:
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"Its certificate is not trusted: {cause.verify_message.rstrip('.')}. Use a host "
                f"name that it lists, and name the file of a private CA in {CA_VARIABLE}."
            )
    cure = "Check that it is running, and that --neo4j or HEADWATER_NEO4J is right"
    if "+s" in where.partition("://")[0]:
        cure += ": +s and +ssc need TLS on the server."
    else:
        cure += ": a server that demands TLS needs +s, as in neo4j+s://."
    if is_routed(where):
        cure += " The addresses that its members advertise must be reachable from here too."
    return cure


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The driver tries several addresses, and chains or groups their errors."""
    pending, seen = [error], set[int]()
    while pending:
        if id(each := pending.pop()) not in seen:
            seen.add(id(each))
            yield each
            pending += filter(None, (each.__cause__, each.__context__))
            pending += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
