package io.filbert.simulation;

import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A member's one or two workers. Each has a lane of its own in the simulated process, in place of a thread. */
final class SimWorkers {
    /** Even a task that is due at once takes time, so that work in many steps lets the clock advance. */
    private static final long TURN_NANOS = 20_000;

    final List<Worker> all = new ArrayList<>();

    private final SimMember member;
    private final World world;

    SimWorkers(SimMember member, World world, Engine engine) {
        this.member = member;
        this.world = world;
        for (int left = world.clock.between(1, 2); left > 0; left--) {
            all.add(new Worker(engine, new Loop(SimMember.FIRST_WORKER_LANE - all.size()), () -> 0));
        }
        Function<Shard, Worker> homes = shard -> of(shard.number());
        boolean onTwoSockets = world.clock.chance(0.5);
        for (Worker worker : all) {
            worker.setTeam(all);
            if (onTwoSockets) {
                worker.delegateTo(engine.store().shards().stream().map(homes).toArray(Worker[]::new));
            }
        }
        engine.start(all, homes);
    }

    /** The worker for a partition, a shard or a client. */
    Worker of(int number) {
        return all.get(number % all.size());
    }

    private final class Loop implements io.filbert.server.engine.Scheduler {
        private final int lane;
        private long lastNanos;

        Loop(int lane) {
            this.lane = lane;
        }

        @Override
        public void execute(Runnable task) {
            lastNanos = Math.max(lastNanos, world.clock.now() + 1 + world.clock.upTo(world.latencyNanos / 8));
            world.clock.at(lastNanos, () -> member.run(lane, task));
        }

        @Override
        public Runnable schedule(long millis, Runnable task) {
            boolean[] cancelled = {false};
            world.clock.after(
                    TURN_NANOS + (long) (millis * Scheduler.MILLIS / member.clockRate),
                    () -> member.run(lane, () -> {
                        if (!cancelled[0]) {
                            task.run();
                        }
                    }));
            return () -> cancelled[0] = true;
        }
    }
}
