package io.filbert.server;

import io.filbert.cluster.Routing;

/** The routing of a member without peers: it owns every partition, and a write is committed once it is applied. */
class Alone implements Routing {
    @Override
    public Route route(int partition, long nowNanos) {
        return Route.SERVE;
    }

    @Override
    public Admission admit(int partition, int bytes, int syncBackups, int asyncBackups) {
        return Admission.GO;
    }

    @Override
    public boolean hasReceivers(int partition, int totalBackups) {
        return false;
    }

    @Override
    public boolean isCommitted(int partition) {
        return true;
    }

    @Override
    public int memberCount() {
        return 1;
    }

    @Override
    public void append(int partition, byte[] effect, int syncBackups, int asyncBackups) {
        throw new IllegalStateException("nobody receives effects");
    }

    @Override
    public void awaitCommit(int partition, CommitWaiter waiter) {
        throw new IllegalStateException("everything is committed");
    }

    @Override
    public void awaitChange(int partition, Runnable callback) {
        throw new IllegalStateException("nothing has to wait");
    }

    @Override
    public void forward(int partition, byte[] request, ForwardCallback callback) {
        throw new IllegalStateException("there is no other member");
    }
}
