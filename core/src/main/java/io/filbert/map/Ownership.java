package io.filbert.map;

/** What eviction has to know of the cluster. Every method is called under the partition's lock. */
public interface Ownership {
    /** Of a member that owns everything and has no backups. */
    Ownership ALONE = new Ownership() {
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
    };

    /** Whether this member may change the partition now. The other methods are asked only if so. */
    boolean serves(int partition);

    /** Whether the partition's backups have applied all its changes. */
    boolean isCommitted(int partition);

    /** The most that one of the partition's first backups asks its owners to evict, or lacks for a write. */
    long backupShortBytes(int partition, int totalBackups, int writeBytes);
}
