package io.filbert.bench.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.filbert.bench.report.Series;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class FiguresTest {
    private static final String EARLIER = """
            [0.003s][info][gc] Using G1
            [1.100s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 32M->6M(64M) 90.000ms
            [2.100s][info][gc] GC(1) Pause Full (Heap Inspection Initiated GC) 20M->5M(64M) 30.000ms
            """;
    private static final String LATER = """
            [3.100s][info][gc] GC(2) Pause Young (Normal) (G1 Evacuation Pause) 37M->7M(64M) 2.500ms
            [3.200s][info][gc] GC(3) Concurrent Mark Cycle 80.000ms
            [3.300s][info][gc] GC(3) Pause Remark 9M->9M(64M) 4,250ms
            [4.100s][info][gc] GC(4) Pause Full (Heap Inspection Initiated GC) 10M->5M(64M) 31.000ms
            """;

    @Test
    void pausesLeaveOutEarlierAndForcedOnes() {
        assertThat(GcLog.parse(EARLIER + LATER).ownMillisSince(GcLog.parse(EARLIER)))
                .containsExactly(2.5, 4.25);
    }

    @Test
    void allocationIsTheGrowthBetweenPauses() throws IOException {
        assertThat(GcLog.parse(EARLIER + LATER).allocatedBytesSince(GcLog.parse(EARLIER)))
                .isEqualTo(35L << 20);
        assertThatIOException().isThrownBy(() -> GcLog.parse("").allocatedBytesSince(GcLog.parse("")));
    }

    @Test
    void ratiosAreTakenWithinRounds() {
        assertThat(series(8, 30, 20).over(series(1, 10, 2)).withRange()).isEqualTo("8.00 (3.00-10.0)");
        assertThat(series(4, 1, 2, 9).median()).isEqualTo(3);
    }

    @Test
    void aMissingMetricIsAnError() throws IOException {
        Metrics metrics = new Metrics("""
                # HELP bytes 7
                bytes{heap="main",region="a b"} 1.5E3
                bytes{heap="index"} 20
                bytes_max 100
                """);
        assertThat(metrics.sum("bytes")).isEqualTo(1520);
        assertThat(metrics.sum("bytes", "heap=\"main\"")).isEqualTo(1500);
        assertThatIOException().isThrownBy(() -> metrics.sum("byte"));
    }

    private static Series series(double... values) {
        Series series = new Series();
        Arrays.stream(values).forEach(series::add);
        return series;
    }
}
