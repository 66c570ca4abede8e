package io.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.DamagedEntry;
import io.filbert.cluster.port.Replicas;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * The entries that a member's disk has spoilt. Each has a good replica, so none may be given up. The store keeps their
 * values, which nothing uses but the check of a repair.
 */
final class SimDamage {
    private final SimMember member;
    private final World world;

    /** By key, something that tells one damage from a later one. */
    private final Map<Integer, Object> spoilt = new HashMap<>();

    SimDamage(SimMember member, World world) {
        this.member = member;
        this.world = world;
    }

    void spoilSome() {
        if (!world.isSafe() || world.running().size() < 2) {
            return;
        }
        world.note("damage the disk of " + member);
        for (int partition = 0; partition < world.settings.partitionCount(); partition++) {
            for (int key : member.store.entries(partition, 1, Replicas.ALL).keySet()) {
                if (world.clock.chance(0.3) && world.running().stream().noneMatch(any -> any.store.damage.has(key))) {
                    spoilt.put(key, new Object());
                }
            }
        }
    }

    boolean has(int key) {
        return spoilt.containsKey(key);
    }

    boolean isEmpty() {
        return spoilt.isEmpty();
    }

    void onWrite(int key) {
        spoilt.remove(key);
    }

    /** Fails to read an entry after a while, and has it repaired. Whatever comes of that, the reader goes on. */
    void read(int key, Runnable reader) {
        Entry entry = new Entry(key, reader);
        int partition = world.partitionOf(key);
        member.later(1 + world.clock.upTo(20 * Scheduler.MILLIS), () -> {
            synchronized (member.store.lock(partition)) {
                member.cluster.repair(partition, entry);
            }
        });
    }

    private final class Entry implements DamagedEntry {
        private final int key;
        private final Object damage;
        private Runnable reader;

        Entry(int key, Runnable reader) {
            this.key = key;
            this.damage = spoilt.get(key);
            this.reader = reader;
        }

        @Override
        public byte[] question() {
            return ByteBuffer.allocate(Integer.BYTES).putInt(key).array();
        }

        @Override
        public int expectedBytes() {
            return 16;
        }

        @Override
        public boolean isHeldBy(int replicaIndex) {
            return replicaIndex <= member.store.replicationOf(key).totalBackups();
        }

        @Override
        public boolean isPresent() {
            return damage.equals(spoilt.get(key));
        }

        @Override
        public boolean restore(ByteBuffer answer) {
            if (!answer.hasRemaining()) {
                return false;
            }
            assertThat(answer.getInt(answer.position() + Integer.BYTES))
                    .as("the repair of key %d on %s", key, member)
                    .isEqualTo(member.store.get(key));
            spoilt.remove(key);
            passOver();
            return true;
        }

        @Override
        public boolean lose() {
            throw new AssertionError("Replicas differ: " + member + " has lost key " + key);
        }

        @Override
        public void discard() {
            throw new AssertionError("Replicas differ: " + member + " has discarded key " + key);
        }

        @Override
        public void postpone() {
            passOver();
        }

        @Override
        public void passOver() {
            member.later(0, reader);
            reader = () -> {};
        }
    }
}
