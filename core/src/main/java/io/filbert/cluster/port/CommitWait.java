package io.filbert.cluster.port;

/** Holds something back until its partition has committed all that came before it. Guarded by the partition's lock. */
public abstract class CommitWait implements Routing.CommitWaiter {
    private final Routing routing;
    private final int minimumMembers;
    private boolean over;

    protected CommitWait(Routing routing, int minimumMembers) {
        this.routing = routing;
        this.minimumMembers = minimumMembers;
    }

    /** Called once. Unless it {@code stands}, what was done or seen may or may not survive. */
    protected abstract void ended(boolean stands);

    @Override
    public final void committed() {
        // An owner that is cut off "commits" by forming a cluster without its backups.
        end(routing.meets(minimumMembers));
    }

    @Override
    public final void abandoned() {
        end(false);
    }

    @Override
    public void cutOff() {
        end(false);
    }

    private void end(boolean stands) {
        if (!over) {
            over = true;
            ended(stands);
        }
    }
}
