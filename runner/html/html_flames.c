/*
 * The flame graphs. Each frame is a box that holds its callees, so the browser cuts long names to
 * fit, and html.css zooms in on the frame that has the focus. The page needs no script for that.
 */
#include "html/html_parts.h"

#include <math.h>

#include "html/markup.h"
#include "report/figures.h"
#include "report/profile_section.h"

/* A frame takes about 150 bytes, so all graphs together take under half a megabyte. */
#define MOST_FRAMES 3000
#define MOST_GRAPHS 12
#define NARROWEST_SHARE 0.002
#define WARM_COLOURS 3

typedef struct {
    const CellProfile *cell;
    const VariantProfile *variant;
    const Frame *root;
    bool is_difference;
} Graph;

typedef struct {
    GString *page;
    const Graph *graph;
    TimeUnit unit;
    double least_us; /* the width of the narrowest frame to draw */
} Drawing;

/* A difference is as wide as both sides together, so code that only one side runs has a width. */
static double width_us(const Frame *frame)
{
    return frame->us + frame->baseline_us;
}

static unsigned count_frames(const Frame *frame, double least_us)
{
    unsigned count = 1;
    for (const Frame *callee = frame->callees; callee; callee = callee->next)
        if (width_us(callee) >= least_us)
            count += count_frames(callee, least_us);
    return count;
}

static const char *colour_of_change(const Frame *frame)
{
    static const char *const more[] = {"more1", "more2", "more3"};
    static const char *const less[] = {"less1", "less2", "less3"};
    if (!frame->differs)
        return "same";
    const double ratio = fmax(frame->us, frame->baseline_us) / fmin(frame->us, frame->baseline_us);
    return (frame->us > frame->baseline_us ? more : less)[(ratio >= 1.5) + (ratio >= 4)];
}

static const char *colour_of_code(const char *name)
{
    static const char *const warm[WARM_COLOURS] = {"user1", "user2", "user3"};
    if (!name || frame_is_unnamed(name))
        return "same";
    return frame_is_in_kernel(name) ? "kernel" : warm[g_str_hash(name) % WARM_COLOURS];
}

static char *describe_time(const Drawing *drawing, const Frame *frame)
{
    const TimeUnit unit = drawing->unit;
    const ShortText own = format_figure(frame->us / unit.microseconds);
    if (drawing->graph->is_difference)
        return g_strdup_printf("from %s to %s %s",
                               format_figure(frame->baseline_us / unit.microseconds).text, own.text,
                               unit.name);
    return g_strdup_printf("%s %s, %s", own.text, unit.name,
                           format_percent(100 * frame->us / drawing->graph->root->us).text);
}

static void draw_frame(const Drawing *drawing, const Frame *frame, double share)
{
    g_autofree char *time = describe_time(drawing, frame);
    g_autofree char *label =
        frame->name ? frame_label(frame->name) : g_strconcat("all: ", time, NULL);
    const char *colour =
        drawing->graph->is_difference ? colour_of_change(frame) : colour_of_code(frame->name);
    /* The widths are rounded down, since callees that exceeded their caller would start a new row.
     */
    markup(drawing->page,
           "<div tabindex='-1' style='width:%g%%'><span class='%s' title='%s%s%s'>%s</span>",
           floor(1e4 * share) / 100, colour, label, frame->name ? ": " : "",
           frame->name ? time : "", label);
    for (const Frame *callee = frame->callees; callee; callee = callee->next)
        if (width_us(callee) >= drawing->least_us)
            draw_frame(drawing, callee, width_us(callee) / width_us(frame));
    markup(drawing->page, "</div>");
}

static void add_key(GString *page, const char *colour, const char *text)
{
    markup(page, "<li><span class='swatch %s'></span>%s</li>", colour, text);
}

static void add_legend(GString *page, bool is_difference)
{
    markup(page, "<ul class='legend'>");
    if (is_difference) {
        add_key(page, "less3", "under a quarter, or gone");
        add_key(page, "less1", "less time");
        add_key(page, "same", "no clear change");
        add_key(page, "more1", "more time");
        add_key(page, "more3", "over fourfold, or new");
    } else {
        add_key(page, "user1", "the server and its libraries");
        add_key(page, "kernel", "the kernel");
        add_key(page, "same", "code without a name");
    }
    markup(page, "</ul>\n");
}

static void draw_graph(Document *document, const Graph *graph, unsigned most_frames, bool is_open)
{
    Drawing drawing = {document->page, graph, profile_time_unit(graph->cell),
                       NARROWEST_SHARE * width_us(graph->root)};
    while (count_frames(graph->root, drawing.least_us) > most_frames)
        drawing.least_us *= 1.25;

    g_autofree char *cell = cell_name(graph->cell->cell);
    markup(document->page, "<details%s><summary>%s%s%s (%s), per %s</summary>\n",
           is_open ? " open" : "", graph->variant->variant->record->name,
           graph->is_difference ? " vs " : "",
           graph->is_difference ? document->results->baseline->name : "", cell,
           graph->cell->unit_of_work);
    add_legend(document->page, graph->is_difference);
    markup(document->page, "<div class='flame%s'>", graph->is_difference ? " difference" : "");
    draw_frame(&drawing, graph->root, 1);
    markup(document->page, "</div>\n</details>\n");
}

static void add_graph(GArray *graphs, Graph graph)
{
    if (graph.root && width_us(graph.root) > 0 && isfinite(width_us(graph.root)))
        g_array_append_val(graphs, graph);
}

/* A comparison comes before the graphs of its two sides, so a page that is cut short has all three.
 */
static void list_graphs(const Document *document, const CellProfile *cell, GArray *graphs)
{
    const VariantProfile *baseline = cell->variants->pdata[0];
    bool has_baseline = !document_shows_profile(document, cell, baseline);
    FOR_EACH (const VariantProfile, variant, cell->variants) {
        if (variant == baseline || !document_shows_profile(document, cell, variant))
            continue;
        add_graph(graphs, (Graph){cell, variant, variant->difference, true});
        if (!has_baseline)
            add_graph(graphs, (Graph){cell, baseline, baseline->stacks, false});
        has_baseline = true;
        add_graph(graphs, (Graph){cell, variant, variant->stacks, false});
    }
    if (!has_baseline)
        add_graph(graphs, (Graph){cell, baseline, baseline->stacks, false});
}

void html_flames(Document *document)
{
    if (!document->results->profile)
        return;
    g_autoptr(GArray) graphs = g_array_new(false, false, sizeof(Graph));
    FOR_EACH (const CellProfile, cell, document->results->profile->cells)
        list_graphs(document, cell, graphs);
    bool has_difference = false;
    FOR_EACH_VALUE (const Graph, graph, graphs)
        has_difference |= graph->is_difference;
    if (graphs->len == 0)
        return;

    document->style->section(document, "flames", "Flame graphs");
    document_paragraph(
        document,
        "A box is a function, and the boxes below it are the functions that it calls. Its width is "
        "its CPU time. Point at a box for its figures, and click it to zoom in.%s",
        has_difference ? " In a comparison, the width is the time of both variants together, so "
                         "code that has vanished is drawn too. A box has a colour only if its "
                         "change survives the correction for their number."
                       : "");
    const unsigned count = MIN(graphs->len, MOST_GRAPHS);
    for (unsigned i = 0; i < count; i++)
        draw_graph(document, &g_array_index(graphs, Graph, i), MOST_FRAMES / count, i == 0);
    if (count < graphs->len)
        document_paragraph(document,
                           "To stay small, this page leaves out %u more graphs. --format folded "
                           "has the stacks of every variant.",
                           graphs->len - count);
}
