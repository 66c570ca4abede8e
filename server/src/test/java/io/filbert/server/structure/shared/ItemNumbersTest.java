package io.filbert.server.structure.shared;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ItemNumbersTest {
    @Test
    void theyComeInOrderHoweverTheyWereAddedAndRemoved() {
        Random random = new Random(1);
        ItemNumbers numbers = new ItemNumbers();
        TreeSet<Long> expected = new TreeSet<>();
        for (int step = 0; step < 20_000; step++) {
            long number = ((long) random.nextInt(3) << 60) + 4096L * random.nextInt(1, 4) + random.nextInt(-2, 2);
            if (random.nextBoolean()) {
                numbers.add(number);
                expected.add(number);
            } else {
                numbers.remove(number);
                expected.remove(number);
            }
            assertThat(numbers.after(number))
                    .isEqualTo(Objects.requireNonNullElse(expected.higher(number), ItemNumbers.NONE));
            assertThat(numbers.next(0, 1)).isEqualTo(expected.isEmpty() ? 0 : expected.last() + 1);
        }
    }

    @Test
    void theyJumpToTheClockWhenTheClusterChangesButNeverGoBack() {
        ItemNumbers numbers = new ItemNumbers();
        numbers.add(numbers.next(1000, 3));

        assertThat(numbers.next(2000, 3)).isEqualTo((1000L << 20) + 1);
        assertThat(numbers.next(2000, 2)).isEqualTo(2000L << 20);
        assertThat(numbers.next(500, 1)).isEqualTo((1000L << 20) + 1);
    }
}
