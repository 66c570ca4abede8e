package io.filbert.simulation;

import io.filbert.cluster.port.CommitWait;
import io.filbert.map.GridMap;
import io.filbert.map.MapReplica;
import io.filbert.map.lock.LockState;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;

/** Stands before a member's real consumers of effects. It refuses writes to squeezed memory, and shows changes to the checks. */
final class SimEffects implements EffectConsumer {
    private final SimMember member;
    private final World world;
    private final EffectConsumer real;

    SimEffects(SimMember member, World world, EffectConsumer real) {
        this.member = member;
        this.world = world;
        this.real = real;
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        return bytes > member.store.unsqueezedBytes() ? Outcome.NEEDS_ROOM : real.admit(object, partition, bytes);
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return world.cacheClients != null || real.wants(object, partition);
    }

    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        Reservation reserved =
                isLost(effect.kind, object instanceof GridMap) ? Reservation.NONE : real.reserve(object, effect);
        return world.cacheClients != null && object instanceof GridMap map && map.backed == null
                ? reserved.and(witness(effect))
                : reserved;
    }

    private boolean isLost(Effect.Kind kind, boolean ofMap) {
        return switch (world.sabotage) {
            case LOSE_TOUCHES -> kind == Effect.Kind.TOUCHED;
            case LOSE_LOCKS -> kind == Effect.Kind.STATE && ofMap;
            case LOSE_OFFERS -> kind == Effect.Kind.ADDED && !ofMap;
            case LOSE_POLLS -> kind == Effect.Kind.REMOVED && !ofMap;
            case LOSE_UPDATES -> kind == Effect.Kind.UPDATED && !ofMap;
            default -> false;
        };
    }

    private Reservation witness(Effect effect) {
        CacheClients clients = world.cacheClients;
        if (effect.kind == Effect.Kind.STATE && effect.state.kind() == MapReplica.LOCK) {
            LockState lock = LockState.read(HeapMessageWriter.littleEndian(effect.state.bytes()), 0);
            return () -> clients.lockers.sawLock(lock);
        }
        int partition = effect.partition;
        int born = effect.kind.hasValue() ? Numbers.in(effect.value) : 0;
        int ended = effect.old == null || effect.kind == Effect.Kind.TOUCHED ? 0 : Numbers.in(effect.old);
        long nanos = world.clock.now();
        if ((born == 0 && ended == 0) || effect.kind == Effect.Kind.RETIMED) {
            return Reservation.NONE;
        }
        return () -> atCommit(partition, () -> clients.sawChange(born, ended, nanos));
    }

    private void atCommit(int partition, Runnable then) {
        CommitWait wait = new CommitWait(member.cluster, world.minimumSize) {
            @Override
            protected void ended(boolean stands) {
                if (stands) {
                    then.run();
                }
            }
        };
        if (member.cluster.isCommitted(partition)) {
            wait.committed();
        } else {
            member.cluster.awaitCommit(partition, wait);
        }
    }
}
