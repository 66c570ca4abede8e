package io.filbert.query.predicate;

import io.filbert.protocol.RequestException;
import io.filbert.query.value.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Parses the text of an SQL predicate. Every literal is a string, quoted or not, and is converted like any operand.
 *
 * <pre>
 * or    = and {OR and}
 * and   = part {AND part}
 * part  = NOT part | "(" or ")" | attribute [test]
 * test  = comparison literal | [NOT] (BETWEEN literal AND literal | IN "(" literal {"," literal} ")" | pattern literal)
 * </pre>
 */
final class SqlParser {
    private static final String SYMBOLS = "()=<>!'";
    private static final Set<String> KEYWORDS = Set.of("and", "or", "not", "between", "in", "like", "ilike", "regex");

    /** Longer ones first. */
    private static final List<String> COMPARISONS = List.of("==", "!=", "<>", "<=", ">=", "=", "<", ">");

    private final String sql;
    private final NodeFactory make;
    private int at;

    private SqlParser(String sql, NodeFactory make) {
        this.sql = sql;
        this.make = make;
    }

    static Node parse(String sql, NodeFactory make) {
        SqlParser parser = new SqlParser(sql, make);
        Node node = parser.or();
        if (parser.skipSpace() < sql.length()) {
            throw parser.expected("AND, OR or the end");
        }
        return node;
    }

    private Node or() {
        return make.any(series("or", this::and));
    }

    private Node and() {
        return make.all(series("and", () -> make.nested(this::part)));
    }

    private List<Node> series(String keyword, Supplier<Node> item) {
        List<Node> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (takeKeyword(keyword));
        return items;
    }

    private Node part() {
        if (takeKeyword("not")) {
            return make.not(make.nested(this::part));
        }
        if (take("(")) {
            Node inner = or();
            expect(take(")"), "')'");
            return inner;
        }
        String word = word(false);
        // A percent sign is a hint not to use an index, which changes no answer.
        String attribute = word.startsWith("%") ? word.substring(1) : word;
        for (String comparison : COMPARISONS) {
            if (take(comparison)) {
                return compare(attribute, comparison, literal());
            }
        }
        boolean negated = takeKeyword("not");
        Node test = wordTest(attribute);
        if (test == null) {
            expect(!negated, "BETWEEN, IN, LIKE, ILIKE or REGEX");
            return make.equal(attribute, "true");
        }
        return negated ? make.not(test) : test;
    }

    private Node compare(String attribute, String comparison, @Nullable String operand) {
        return switch (comparison) {
            case "=", "==" -> make.equal(attribute, operand);
            case "!=", "<>" -> new Node.Not(make.equal(attribute, operand));
            default -> make.compare(attribute, operand, comparison.endsWith("="), comparison.startsWith("<"));
        };
    }

    private @Nullable Node wordTest(String attribute) {
        if (takeKeyword("between")) {
            String from = literal();
            expect(takeKeyword("and"), "AND");
            return make.between(attribute, from, literal());
        } else if (takeKeyword("in")) {
            return make.in(attribute, list());
        } else if (takeKeyword("like")) {
            return make.like(attribute, literal(), false);
        } else if (takeKeyword("ilike")) {
            return make.like(attribute, literal(), true);
        }
        return takeKeyword("regex") ? make.regex(attribute, literal()) : null;
    }

    /** As in Hazelcast, {@code null} is only a word here. */
    private List<@Nullable Object> list() {
        expect(take("("), "'('");
        List<@Nullable Object> items = new ArrayList<>();
        do {
            items.add(word(true));
            NodeFactory.checkOperands(items.size());
        } while (take(","));
        expect(take(")"), "',' or ')'");
        return items;
    }

    private @Nullable String literal() {
        return takeKeyword("null") ? null : word(false);
    }

    private String word(boolean inList) {
        if (take("'")) {
            return quoted();
        }
        int end = endOfWord(inList);
        String word = sql.substring(at, end);
        expect(
                !word.isEmpty() && (inList || !KEYWORDS.contains(word.toLowerCase(Locale.ROOT))),
                "an attribute or a value");
        at = end;
        return word;
    }

    private String quoted() {
        int end = sql.indexOf('\'', at);
        while (end >= 0 && sql.startsWith("''", end)) {
            end = sql.indexOf('\'', end + 2);
        }
        expect(end >= 0, "a closing quote for the text");
        String text = sql.substring(at, end).replace("''", "'");
        at = end + 1;
        return text;
    }

    private boolean takeKeyword(String keyword) {
        boolean found =
                endOfWord(false) - at == keyword.length() && sql.regionMatches(true, at, keyword, 0, keyword.length());
        at += found ? keyword.length() : 0;
        return found;
    }

    private boolean take(String symbol) {
        boolean found = sql.startsWith(symbol, skipSpace());
        at += found ? symbol.length() : 0;
        return found;
    }

    private int endOfWord(boolean inList) {
        int end = skipSpace();
        while (end < sql.length()
                && sql.charAt(end) > ' '
                && SYMBOLS.indexOf(sql.charAt(end)) < 0
                && !(inList && sql.charAt(end) == ',')) {
            end++;
        }
        return end;
    }

    private int skipSpace() {
        while (at < sql.length() && sql.charAt(at) <= ' ') {
            at++;
        }
        return at;
    }

    private void expect(boolean found, String what) {
        if (!found) {
            throw expected(what);
        }
    }

    private RequestException expected(String what) {
        return Errors.invalid(
                "Invalid SQL: expected " + what + " at character " + (at + 1) + " of " + Errors.quote(sql));
    }
}
