package io.filbert.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import org.junit.jupiter.api.Test;

class RareWarningTest {
    @Test
    void aBurstIsLoggedOnce() {
        Logger log = new LoggerContext().getLogger("test");
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        log.addAppender(lines);
        RareWarning warning = new RareWarning(log);
        warning.warn("first {}");
        warning.warn("second");

        assertThat(lines.list).extracting(ILoggingEvent::getFormattedMessage).containsExactly("first {}");
    }
}
