package io.filbert.bench.report;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Collects a suite's figures, and draws them as a PNG file if {@code --charts} asks for that. */
public final class Chart {
    /** A dashed line has the colour of the solid one of its contestant. */
    private record Line(String contestant, String label, boolean dashed) {}

    private static final int WIDTH = 880;
    private static final int HEIGHT = 420;

    /** From Okabe and Ito's palette for colour-blind readers. The first four are the products', in their order. */
    private static final int[] COLOURS = {0x0072b2, 0xcc79a7, 0xd55e00, 0x009e73, 0xe69f00, 0x56b4e9, 0x777777};

    private final Report report;
    private final @Nullable Path directory;
    private final String file;
    private final String title;
    private final Map<String, Map<String, Double>> bars = new LinkedHashMap<>();
    private final Map<Line, Map<Double, Double>> lines = new LinkedHashMap<>();
    private final List<String> coloured;

    /** Without a directory nothing is drawn. The products get the same colours in every chart. */
    public Chart(Report report, @Nullable Path directory, String name, String title, List<String> products) {
        this.report = report;
        this.directory = directory;
        this.title = title;
        file = name + ".png";
        coloured = new ArrayList<>(products);
    }

    /** Every contestant needs a bar in every group. */
    public void bar(String contestant, String group, double value) {
        bars.computeIfAbsent(contestant, unused -> new LinkedHashMap<>()).put(group, value);
    }

    public void point(String contestant, String suffix, boolean dashed, double x, double y) {
        lines.computeIfAbsent(new Line(contestant, contestant + suffix, dashed), unused -> new LinkedHashMap<>())
                .put(x, y);
    }

    public void drawBars(String unit, String numberPattern) throws IOException {
        if (directory == null || bars.isEmpty()) {
            return;
        }
        CategoryChart chart = new CategoryChart(WIDTH, HEIGHT);
        chart.setTitle(title);
        chart.setYAxisTitle(unit);
        style(chart.getStyler());
        chart.getStyler()
                .setYAxisMin(0.0)
                .setPlotGridVerticalLinesVisible(false)
                .setDecimalPattern(numberPattern);
        chart.getStyler().setLabelsVisible(true).setLabelsPosition(0.5);
        bars.forEach((contestant, values) -> chart.addSeries(
                        contestant, List.copyOf(values.keySet()), List.copyOf(values.values()))
                .setFillColor(colour(contestant)));
        save(BitmapEncoder.getBufferedImage(chart), directory);
    }

    /** The y axis is logarithmic. */
    public void drawLines(String xUnit, boolean logarithmicX, String yUnit) throws IOException {
        if (directory == null || lines.isEmpty()) {
            return;
        }
        XYChart chart = new XYChart(WIDTH, HEIGHT);
        chart.setTitle(title);
        chart.setXAxisTitle(xUnit);
        chart.setYAxisTitle(yUnit);
        style(chart.getStyler());
        chart.getStyler().setXAxisLogarithmic(logarithmicX).setYAxisLogarithmic(true);
        chart.getStyler().setDecimalPattern("#,##0.##").setMarkerSize(5);
        lines.forEach((line, points) -> chart.addSeries(
                        line.label, List.copyOf(points.keySet()), List.copyOf(points.values()))
                .setMarker(line.dashed ? SeriesMarkers.NONE : SeriesMarkers.CIRCLE)
                .setMarkerColor(colour(line.contestant))
                .setLineColor(colour(line.contestant))
                .setLineStyle(line.dashed ? SeriesLines.DASH_DASH : SeriesLines.SOLID));
        save(BitmapEncoder.getBufferedImage(chart), directory);
    }

    private static void style(AxesChartStyler styler) {
        styler.setLocale(Locale.ROOT)
                .setPlotGridLinesColor(new Color(0xdddddd))
                .setChartBackgroundColor(Color.WHITE)
                .setLegendPosition(Styler.LegendPosition.OutsideE)
                .setLegendBorderColor(Color.WHITE);
    }

    private Color colour(String contestant) {
        if (!coloured.contains(contestant)) {
            coloured.add(contestant);
        }
        return new Color(COLOURS[coloured.indexOf(contestant) % COLOURS.length]);
    }

    private void save(BufferedImage image, Path directory) throws IOException {
        Path path = Files.createDirectories(directory).resolve(file);
        ImageIO.write(image, "png", path.toFile());
        report.paragraph("![%s](%s)", title, path);
    }
}
