"""Telling cheaply whether a study's results may have changed."""

from workbench.study.study import Study


def fingerprint(study: Study) -> object:
    """It moves with every verdict, preference, output, score and category, but not with drafts."""
    return study.database.run(
        """SELECT (SELECT rowid FROM revisions WHERE status != 'draft' ORDER BY rowid DESC LIMIT 1),
                  (SELECT max(rowid) FROM preferences), (SELECT max(rowid) FROM outputs),
                  (SELECT max(rowid) FROM scores), (SELECT group_concat(name) FROM categories)"""
    )
