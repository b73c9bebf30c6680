import errno
import os
import shutil

BLOCK = 2**16


def copy_workspace(source, target):
    ignored = shutil.ignore_patterns("*.sock")
    return shutil.copytree(source, target, ignore=ignored, copy_function=_copy_with_holes)


def _copy_with_holes(source, target):
    """Qdrant's files are over 100 MB of holes, which a plain copy fills with zeros."""
    with open(source, "rb", buffering=0) as old, open(target, "wb") as new:  # noqa: PTH123
        new.truncate(size := os.fstat(old.fileno()).st_size)
        while old.tell() < size:
            try:
                new.seek(old.seek(old.tell(), os.SEEK_DATA))
            except OSError as error:
                if error.errno == errno.ENXIO:  # Only a hole follows.
                    break
                raise
            new.write(old.read(BLOCK))
    shutil.copystat(source, target)
