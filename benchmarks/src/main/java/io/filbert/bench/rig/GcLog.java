package io.filbert.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The pauses in a log written by {@code -Xlog:gc} under the Serial, Parallel or G1 collector. */
public record GcLog(List<Pause> pauses) {
    /** A {@code forced} pause is one that the benchmark caused, by asking for the live heap. */
    record Pause(boolean forced, long beforeMib, long afterMib, double millis) {}

    private static final Pattern PAUSE = Pattern.compile("Pause (.*) (\\d+)M->(\\d+)M\\(\\d+M\\) (\\d+[.,]\\d+)ms");

    public static GcLog read(Path file) throws IOException {
        return parse(Files.readString(file));
    }

    static GcLog parse(String text) {
        return new GcLog(PAUSE.matcher(text)
                .results()
                .map(match -> new Pause(
                        match.group(1).contains("Heap Inspection"),
                        Long.parseLong(match.group(2)),
                        Long.parseLong(match.group(3)),
                        Double.parseDouble(match.group(4).replace(',', '.'))))
                .toList());
    }

    /** The lengths of the pauses that the server had by itself, since an earlier reading. */
    public List<Double> ownMillisSince(GcLog earlier) {
        return pauses.stream()
                .skip(earlier.pauses.size())
                .filter(pause -> !pause.forced)
                .map(Pause::millis)
                .toList();
    }

    /** What all threads allocated between the last pause of an earlier reading and the last of this one. */
    public long allocatedBytesSince(GcLog earlier) throws IOException {
        if (earlier.pauses.isEmpty() || pauses.size() == earlier.pauses.size()) {
            throw new IOException("the GC log lacks the forced pauses; use the Serial, Parallel or G1 collector");
        }
        long mib = 0;
        for (int i = earlier.pauses.size(); i < pauses.size(); i++) {
            mib += pauses.get(i).beforeMib - pauses.get(i - 1).afterMib;
        }
        return mib << 20;
    }
}
