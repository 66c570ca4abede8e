package io.filbert.server.config.xml;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.LocatorImpl;

/**
 * Parses text into elements that know their lines. It opens no file or address that the text names: schemas are not
 * read, and without a DOCTYPE there are no entities.
 */
final class XmlParser extends DefaultHandler {
    private static final int MAX_DEPTH = 32;
    private static final String NO_DOCTYPE = "http://apache.org/xml/features/disallow-doctype-decl";

    private final Deque<XmlElement> open = new ArrayDeque<>();
    private final Deque<StringBuilder> texts = new ArrayDeque<>();
    private final int skippedLines;
    private Locator locator = new LocatorImpl();
    private @Nullable XmlElement root;

    private XmlParser(int skippedLines) {
        this.skippedLines = skippedLines;
    }

    /** Returns the root element, or null after a mistake. */
    static @Nullable XmlElement parse(String text, BiConsumer<Integer, String> mistakes) {
        // XML allows nothing before its declaration, but pasted text often starts with an empty line.
        String xml = text.stripLeading();
        XmlParser handler =
                new XmlParser((int) (text.lines().count() - xml.lines().count()));
        try {
            newParser().parse(new InputSource(new StringReader(xml)), handler);
            return handler.root;
        } catch (SAXParseException e) {
            int line = Math.max(1, e.getLineNumber());
            mistakes.accept(handler.skippedLines + line, describe(String.valueOf(e.getMessage()), xml, line));
        } catch (SAXException | IOException e) {
            mistakes.accept(1, "not valid XML: " + e.getMessage());
        }
        return null;
    }

    private static SAXParser newParser() {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature(NO_DOCTYPE, true);
            return factory.newSAXParser();
        } catch (ParserConfigurationException | SAXException e) {
            throw new IllegalStateException("The JDK's parser has these features", e);
        }
    }

    private static String describe(String problem, String xml, int line) {
        if (problem.contains(NO_DOCTYPE)) {
            return "a DOCTYPE is not allowed, since its entities could read other files; remove it, and use <import>";
        }
        // The parser quotes what it has found, and an element's text may start on the line after its tag.
        boolean nearPassword = xml.lines()
                .limit(line)
                .skip(Math.max(0, line - 2))
                .anyMatch(source -> source.toLowerCase(Locale.ROOT).contains("password"));
        return nearPassword
                ? "not valid XML; check the tags, and in a password write &amp; for &, &lt; for < and &quot; for \""
                : "not valid XML: " + problem;
    }

    @Override
    public void setDocumentLocator(Locator given) {
        locator = given;
    }

    @Override
    public void startElement(String uri, String localName, String name, Attributes given) throws SAXException {
        if (open.size() == MAX_DEPTH) {
            throw new SAXParseException("it is nested too deeply", locator);
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < given.getLength(); i++) {
            if (!given.getQName(i).equals("xmlns") && !given.getQName(i).contains(":")) {
                attributes.put(given.getQName(i), given.getValue(i));
            }
        }
        int line = skippedLines + locator.getLineNumber();
        open.push(new XmlElement(name.substring(name.indexOf(':') + 1), line, attributes, "", new ArrayList<>()));
        texts.push(new StringBuilder());
    }

    @Override
    public void characters(char[] chars, int start, int length) {
        texts.element().append(chars, start, length);
    }

    @Override
    public void endElement(String uri, String localName, String name) {
        // Text that is copied from a web page is often indented with no-break spaces.
        String text = texts.pop().toString();
        XmlElement element = open.pop().withText(text.replace('\u00a0', ' ').isBlank() ? "" : text.strip());
        if (open.isEmpty()) {
            root = element;
        } else {
            open.element().children().add(element);
        }
    }
}
