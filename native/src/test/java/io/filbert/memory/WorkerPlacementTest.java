package io.filbert.memory;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerPlacementTest {
    @TempDir
    Path root;

    /** Each worker as CPUS@HOME. */
    private String plan(String affinity, Integer count, String allowed) throws IOException {
        OptionalInt workers = count == null ? OptionalInt.empty() : OptionalInt.of(count);
        Topology topology = FakeMachine.twoSockets(root).topology();
        return WorkerPlacement.plan(affinity, workers, topology, CpuSet.parse(allowed)).stream()
                .map(worker -> worker.cpus() + "@" + worker.homeNode())
                .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none                 |   | 0-2   | @-1 @-1 @-1
            none                 | 1 | 0-7   | @-1
            numa                 | 3 | 0-7   | 0-3@0 4-7@1 0-3@0
            NUMA                 |   | 2-5   | 2-3@0 4-5@1 2-3@0 4-5@1
            numa                 |   | 5,7   | 5,7@1 5,7@1
            3,4,6                |   | 0-7   | 3@0 4@1 6@1
            4-6                  | 3 | 0-7   | 4@1 5@1 6@1
            [4-5]                |   | 0-7   | 4-5@1 4-5@1
            [0-1,3]:2, [4-7] : 1 |   | 0-7   | 0-1,3@0 0-1,3@0 4-7@1
            [3-4]:1,7            |   | 0-7   | 3-4@-1 7@1
            """)
    void places(String affinity, Integer count, String allowed, String expected) throws IOException {
        assertThat(plan(affinity, count, allowed)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nmua          |   | expected none, numa, or CPU sets
            ''            |   | expected none
            [0-3          |   | expected none
            0,            |   | expected none
            0 1           |   | expected none
            0-3:2         |   | expected none
            [0,]          |   | is no CPU number
            3-1           |   | runs backwards
            0-99999       |   | CPU numbers run from 0 to 8191
            [0-3]:0       |   | each set needs a worker
            [0-3]:5000    |   | at most 1024
            [0-3],2       |   | CPU 2 appears twice
            [4-9]         |   | may use CPUs 0-7, but not 8-9
            0-3           | 2 | makes 4 workers, but the worker count is 2
            numa          | 0 | from 1 to 1024
            """)
    void refuses(String affinity, Integer count, String message) {
        assertThatThrownBy(() -> plan(affinity, count, "0-7"))
                .isInstanceOf(MemoryException.class)
                .hasMessageContaining(message);
    }
}
