package io.filbert.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import org.junit.jupiter.api.Test;

class LogSetupTest {
    @Test
    void textFromAClientCannotForgeALogLine() {
        String hostile = "a\nERROR forged\u001b[2J";
        LoggingEvent event = new LoggingEvent(
                "",
                new LoggerContext().getLogger("io.filbert.Maps"),
                Level.WARN,
                "map {}",
                new IllegalStateException(hostile),
                new Object[] {hostile});
        event.setTimeStamp(1500);

        String text = new LogSetup.LineLayout().doLayout(event);

        assertThat(text).startsWith("1970-01-01T00:00:01.500Z WARN Maps: map a?ERROR forged?[2J\n");
        assertThat(text.lines().skip(1)).isNotEmpty().allMatch(line -> line.startsWith("  "));
        assertThat(text).doesNotContain("\u001b");
    }
}
