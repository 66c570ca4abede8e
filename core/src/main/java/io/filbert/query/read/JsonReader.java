package io.filbert.query.read;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.JsonReadContext;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;
import com.fasterxml.jackson.core.util.BufferRecycler;
import io.filbert.protocol.Data;
import io.filbert.query.value.Cell;
import io.filbert.query.value.DataBuffer;
import io.filbert.query.value.Errors;
import io.filbert.query.value.JsonText;
import io.filbert.query.value.Types;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Reads attributes of JSON documents, and each only as far as the attribute. It is Jackson's parser, pointed at one
 * document after another: making a parser costs more than reading a small document.
 *
 * <p>As in Hazelcast, what lies behind a syntax error is null, so that one client's bad document fails nobody's query.
 */
final class JsonReader extends UTF8StreamJsonParser {
    static final int MAX_DEPTH = 1000;

    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(MAX_DEPTH)
            .maxNumberLength(Types.MAX_DIGITS)
            .maxStringLength(Integer.MAX_VALUE)
            .build();

    private static final int FEATURES = Feature.collectDefaults()
            // Python writes NaN and Infinity.
            | JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature().getMask()
            | StreamReadFeature.USE_FAST_DOUBLE_PARSER.mappedFeature().getMask();

    /** The parser remembers field names. It is replaced when those that brought new ones add up to this. */
    private static final int MAX_NAME_SOURCE_BYTES = 1 << 20;

    private static final int LONG_DIGITS = 18;
    private static final int START = JsonText.START;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
    private static final int WORK_PER_BYTE = 2;

    /** An exception, and a new parser. */
    private static final int ERROR_WORK = 20_000;

    private final JsonReadContext root = _parsingContext;
    private int knownNames;
    private long nameSourceBytes;

    JsonReader() {
        super(
                new IOContext(
                        LIMITS,
                        StreamWriteConstraints.defaults(),
                        ErrorReportConfiguration.defaults(),
                        new BufferRecycler(),
                        ContentReference.redacted(),
                        false),
                FEATURES,
                null,
                null,
                ByteQuadsCanonicalizer.createRoot().makeChild(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES.getMask()),
                new byte[0],
                0,
                0,
                0,
                false);
    }

    boolean isWornOut() {
        return nameSourceBytes > MAX_NAME_SOURCE_BYTES || _closed;
    }

    @SuppressWarnings("NullAway") // Jackson's fields are null before a document's first token.
    boolean read(ByteBuffer in, AttributePath path, ValueSink sink, EntryReader reader) {
        _inputBuffer = DataBuffer.arrayOf(in);
        _inputEnd = START + Types.count(in, Data.HEADER_BYTES);
        _inputPtr = hasByteOrderMark() ? START + BYTE_ORDER_MARK.length : START;
        _parsingContext = root;
        root.reset(JsonStreamContext.TYPE_ROOT, 1, 0);
        _currToken = null;
        _nextToken = null;
        _tokenIncomplete = false;
        try {
            int first = followPlainMembers(path.steps);
            if (nextToken() == null) {
                return readAsNull("it is empty or cut short", path, sink, reader);
            }
            boolean stopped = walk(path.steps, first, false, sink, reader);
            reader.spend((long) WORK_PER_BYTE * _inputPtr);
            return stopped;
        } catch (StreamConstraintsException e) {
            _closed = true;
            throw reader.malformed(path.isOfKey, "its JSON is over a limit: " + Errors.quote(e.getOriginalMessage()));
        } catch (IOException e) {
            String problem = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
            return readAsNull(Errors.quote(problem), path, sink, reader);
        } finally {
            if (_symbols.size() != knownNames) {
                knownNames = _symbols.size();
                nameSourceBytes += _inputPtr;
            }
        }
    }

    /** Parsing can begin at a member's value, which a comma or a brace follows. */
    @Override
    protected void _reportMissingRootWS(int next) {}

    private boolean hasByteOrderMark() {
        int end = START + BYTE_ORDER_MARK.length;
        return end <= _inputEnd
                && _inputBuffer[START] == BYTE_ORDER_MARK[0]
                && Arrays.equals(_inputBuffer, START, end, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length);
    }

    private boolean readAsNull(String problem, AttributePath path, ValueSink sink, EntryReader reader) {
        _closed = true;
        reader.spend(ERROR_WORK + (long) WORK_PER_BYTE * _inputPtr);
        reader.warnOfMalformedJson(path, problem);
        Cell cell = path.mayHaveSeveralValues() ? reader.cell.setPlaceholder() : reader.cell.setNull();
        return reader.emit(sink, cell);
    }

    /** Moves the start of parsing along the path for as long as that is plain, and returns how many steps that was. */
    private int followPlainMembers(AttributePath.Step[] steps) {
        int step = 0;
        for (; step < steps.length && steps[step].index == AttributePath.Step.NAME; step++) {
            int value = PlainMembers.find(_inputBuffer, _inputPtr, _inputEnd, steps[step].utf8);
            if (value == PlainMembers.NONE) {
                break;
            }
            _inputPtr = value;
        }
        return step;
    }

    /** Starts at the current value. What is missing is null, except under {@code [any]}, where it is nothing. */
    private boolean walk(AttributePath.Step[] steps, int first, boolean underAny, ValueSink sink, EntryReader reader)
            throws IOException {
        for (int i = first; i < steps.length; i++) {
            AttributePath.Step step = steps[i];
            if (step.index == AttributePath.Step.ANY && _currToken == JsonToken.START_ARRAY) {
                return walkItems(steps, i + 1, sink, reader);
            }
            if (!(step.index == AttributePath.Step.NAME ? findField(step) : findItem(step.index))) {
                return !underAny && reader.emit(sink, reader.cell.setNull());
            }
        }
        return reader.emit(sink, load(reader.cell));
    }

    private boolean walkItems(AttributePath.Step[] steps, int first, ValueSink sink, EntryReader reader)
            throws IOException {
        int depth = _parsingContext.getNestingDepth();
        while (nextToken() != JsonToken.END_ARRAY) {
            if (walk(steps, first, true, sink, reader)) {
                return true;
            }
            while (_parsingContext.getNestingDepth() > depth) {
                nextToken();
            }
        }
        return false;
    }

    private boolean findField(AttributePath.Step step) throws IOException {
        if (_currToken != JsonToken.START_OBJECT) {
            return false;
        }
        for (skipPlainMembers(step); !nextFieldName(step.json); skipPlainMembers(step)) {
            if (_currToken != JsonToken.FIELD_NAME) {
                return false;
            }
            nextToken();
            skipChildren();
        }
        nextToken();
        return true;
    }

    /** The parser expects a comma before any member but the first that it sees. */
    private void skipPlainMembers(AttributePath.Step step) throws IOException {
        if (_tokenIncomplete) {
            _skipString();
        }
        int commas = _currToken == JsonToken.START_OBJECT ? 0 : 1;
        if (commas == 0 || (_inputPtr < _inputEnd && _inputBuffer[_inputPtr] == ',')) {
            int comma = PlainMembers.skip(_inputBuffer, _inputPtr + commas, _inputEnd, step.utf8);
            _inputPtr = comma == PlainMembers.NONE ? _inputPtr : comma + 1 - commas;
        }
    }

    private boolean findItem(int index) throws IOException {
        if (_currToken != JsonToken.START_ARRAY) {
            return false;
        }
        for (int i = 0; nextToken() != JsonToken.END_ARRAY; i++) {
            if (i == index) {
                return true;
            }
            skipChildren();
        }
        return false;
    }

    private Cell load(Cell cell) throws IOException {
        return switch (_currToken) {
            case VALUE_STRING -> cell.setText(getTextCharacters(), getTextOffset(), getTextLength());
            case VALUE_NUMBER_INT ->
                _intLength > LONG_DIGITS && getNumberType() == NumberType.BIG_INTEGER
                        ? cell.setObject(getBigIntegerValue())
                        : cell.setIntegral(Types.LONG, getLongValue());
            case VALUE_NUMBER_FLOAT -> {
                double real = getDoubleValue();
                // NaN stands for a missing number. As a double it would be greater than every other.
                yield Double.isNaN(real) ? cell.setNull() : cell.setFloating(Types.DOUBLE, real);
            }
            case VALUE_TRUE, VALUE_FALSE -> cell.setBoolean(_currToken == JsonToken.VALUE_TRUE);
            case VALUE_NULL -> cell.setNull();
            default -> cell.setNestedJson(cutNested());
        };
    }

    private JsonText cutNested() throws IOException {
        int from = _inputPtr - 1;
        skipChildren();
        int length = _inputPtr - from;
        ByteBuffer data =
                ByteBuffer.allocate(START + length).putInt(0).putInt(Types.JSON).putInt(length);
        return new JsonText(data.put(_inputBuffer, from, length).array());
    }
}
