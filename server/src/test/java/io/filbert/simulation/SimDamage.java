package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.DamagedEntry;
import io.filbert.cluster.port.Replicas;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The entries that a member's disk has spoilt. Each has a good replica, so none may be given up. The store keeps their
 * values, since a real disk tier has threads of its own: a read of one starts its repair, but does not wait for it.
 */
final class SimDamage {
    private final SimMember member;
    private final World world;

    /** By key. A write ends the damage, since values are unique. */
    private final Map<Integer, Spoilt> spoilt = new TreeMap<>();

    private record Spoilt(int value, long atNanos) {}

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
            for (int key : member.store.entries(partition).keySet()) {
                if (member.store.replicationOf(key).isIn(1, Replicas.ALL)
                        && world.clock.chance(0.3)
                        && world.running().stream().noneMatch(any -> any.store.damage.has(key))) {
                    spoilt.put(key, new Spoilt(member.store.get(key), world.clock.now()));
                }
            }
        }
    }

    boolean has(int key) {
        return spoilt.containsKey(key) && spoilt.get(key).value == member.store.get(key);
    }

    /** The damaged keys of a range of maps. */
    List<Integer> keysIn(int partition, int from, int to) {
        return spoilt.keySet().stream()
                .filter(key -> world.partitionOf(key) == partition && has(key))
                .filter(key -> member.store.replicationOf(key).isIn(from, to))
                .toList();
    }

    void onDrop(int partition) {
        spoilt.keySet().removeIf(key -> world.partitionOf(key) == partition && !has(key));
    }

    /** Answers another replica's question with the value, or with nothing. */
    byte[] answer(byte[] question) {
        int key = ByteBuffer.wrap(question).getInt();
        int value = has(key) ? 0 : member.store.get(key);
        return value == 0
                ? new byte[0]
                : ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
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
        private final Spoilt damage;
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
            return has(key) && spoilt.get(key).equals(damage);
        }

        @Override
        public boolean restore(ByteBuffer answer) {
            if (!answer.hasRemaining()) {
                return false;
            }
            assertThat(answer.getInt(answer.position()))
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
