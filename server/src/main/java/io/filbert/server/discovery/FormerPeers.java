package io.filbert.server.discovery;

import io.filbert.server.config.Seed;
import java.util.ArrayList;
import java.util.List;

/**
 * The members on other hosts that were with this one when it last ran, and so may still be a cluster. Stored as lines:
 *
 * <pre>
 * filbert-peers 1
 * the join, as the start-up summary describes it
 * running, or left
 * host port                one line for each peer
 * </pre>
 *
 * @param leftInOrder the member handed its partitions over, so it was in no minority then
 */
public record FormerPeers(List<Seed> peers, boolean leftInOrder) {
    public static final FormerPeers NONE = new FormerPeers(List.of(), true);

    static final int MAX_PEERS = 256;

    private static final String HEADER = "filbert-peers 1";

    /**
     * Peers that were found by another join are forgotten: whoever changes the seeds says where the cluster is.
     *
     * @throws IllegalArgumentException if the lines are not in this format
     */
    static FormerPeers parse(List<String> lines, String join) {
        if (lines.size() < 3 || !lines.get(0).equals(HEADER) || !lines.get(2).matches("running|left")) {
            throw new IllegalArgumentException("it is damaged, or in the format of another version");
        }
        List<Seed> peers = new ArrayList<>();
        for (String line : lines.subList(3, Math.min(lines.size(), 3 + MAX_PEERS))) {
            if (!line.matches("[\\w.:%-]+ [1-9]\\d{0,4}")) {
                throw new IllegalArgumentException("a line is not an address");
            }
            int space = line.indexOf(' ');
            peers.add(new Seed(line.substring(0, space), Integer.parseInt(line.substring(space + 1)), 1));
        }
        return lines.get(1).equals(join)
                ? new FormerPeers(List.copyOf(peers), lines.get(2).equals("left"))
                : NONE;
    }

    List<String> toLines(String join) {
        List<String> lines = new ArrayList<>(List.of(HEADER, join, leftInOrder ? "left" : "running"));
        peers.forEach(peer -> lines.add(peer.host() + " " + peer.port()));
        return lines;
    }
}
