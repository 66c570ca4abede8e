package io.filbert.server.cli.shared;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TerminalTest {
    @Test
    void neitherAnEscapeNorATurnOfDirectionGetsThrough() {
        String text = "a\033[2J" + (char) 0x202e + "$1";

        assertThat(Terminal.escape(text)).isEqualTo("a\\x1b[2J\\" + "u202e$1");
        assertThat(Terminal.escapeInJson(text)).isEqualTo("a\\" + "u001b[2J\\" + "u202e$1");
    }
}
