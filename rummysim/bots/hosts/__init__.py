"""A host is the confined process in which a user's Python runs. This package has both ends of its pipe."""
