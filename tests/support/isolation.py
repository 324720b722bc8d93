"""Keeps tests away from the user's folders and credentials, and from every host but this one."""

import ipaddress
import os
import sys

FOREIGN = ("HF_", "HUGGING_FACE_", "AWS_", "GOOGLE_", "FSSPEC_", "EPISODE_BROWSER_")


def isolate(folder):
    """Call it before huggingface_hub is imported. Child processes inherit the environment."""
    for name in [name for name in os.environ if name.startswith(FOREIGN) or name.upper().endswith("_PROXY")]:
        del os.environ[name]
    os.environ |= {
        "EPISODE_BROWSER_CACHE": f"{folder}/cache",
        "EPISODE_BROWSER_DATA": f"{folder}/data",
        "HF_HOME": f"{folder}/hf",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_GCE_CHECK": "true",
        "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
    }
    sys.addaudithook(_refuse_other_hosts)


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    try:
        is_own = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_own = False
    if not is_own:
        raise RuntimeError(f"A test tried to reach {host}.")
