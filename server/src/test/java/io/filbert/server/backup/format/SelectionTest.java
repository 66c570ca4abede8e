package io.filbert.server.backup.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.map.Maps;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SelectionTest {
    @Test
    void aStarStandsForAnyText() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            String pattern = text(random, "ab*");
            String name = text(random, "ab");
            assertThat(new Selection(List.of(pattern)).includes(Maps.TYPE.named(name)))
                    .as("%s for %s", pattern, name)
                    .isEqualTo(name.matches(pattern.replace("*", ".*")));
        }
    }

    @Test
    void patternsSelectOnlyMaps() {
        ObjectName queue = new ObjectType("queue").named("jobs");
        assertThat(new Selection(List.of()).includes(queue)).isTrue();
        assertThat(new Selection(List.of("*", "jobs")).includes(queue)).isFalse();
    }

    private static String text(Random random, String letters) {
        return random.ints(random.nextInt(7), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
