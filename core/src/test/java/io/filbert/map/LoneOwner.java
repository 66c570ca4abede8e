package io.filbert.map;

import io.filbert.object.Ownership;

/** Of a member that owns everything and has no backups. */
public final class LoneOwner implements Ownership {
    @Override
    public boolean serves(int partition) {
        return true;
    }

    @Override
    public boolean isCommitted(int partition) {
        return true;
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return 0;
    }
}
