#include <string.h>

#include "base/file.h"
#include "navgate/render/picture.h"

static int write_picture(const invocation *call, const trip *subject, const char *output) {
    const map_plan *plan = map_plan_of(subject->map);
    for (uint32_t i = 0; i < plan->meshes.count; i++)
        if (plan->meshes.items[i].path && !output_spares(call, output, plan->meshes.items[i].path))
            return EXIT_USAGE;
    size_t size;
    char *text = picture_draw(subject, basename(call->operands.items[0]),
                              option_text(call, "islands") != NULL, &size);
    problem why;
    bool ok = file_write_atomically(output, text, size, &why);
    free(text);
    if (!ok)
        return command_fail(call, "%s", why.text);
    if (!map_is_sound(subject->map, &why))
        return command_fail(call, "wrote %s, but the daemon would refuse this map: %s", output,
                            why.text);
    printf("Wrote %s\n", output);
    return EXIT_SUCCESS;
}

static int run(const invocation *call) {
    const char *output = option_text(call, "output");
    const char *from_text = option_text(call, "from"), *to_text = option_text(call, "to");
    point3 from = {0}, to = {0};
    if (!output)
        return command_misuse(call, "say where to write the picture, with -o FILE.svg");
    if (!from_text != !to_text)
        return command_misuse(call, "a route needs both --from and --to");
    if (!output_spares(call, output, call->operands.items[0]) ||
        (from_text && (!argument_point(call, "--from", from_text, &from) ||
                       !argument_point(call, "--to", to_text, &to))))
        return EXIT_USAGE;
    trip subject;
    int status =
        trip_open(call, (map_options){.without_tables = !from_text, .with_faults = true}, &subject);
    if (status == EXIT_SUCCESS && from_text)
        status = trip_route(call, &subject, from, to);
    if (status == EXIT_SUCCESS)
        status = write_picture(call, &subject, output);
    trip_free(&subject);
    return status;
}

static const command render = {
    .name = "render",
    .summary = "Draw a map's floors, areas, islands, links and doors as SVG",
    .operands = "MAP -o FILE.svg",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Floors that overlap are drawn apart. A manifest with an unattached link is drawn\n"
               "too, with that link in red, and the exit status is 1.",
    .example = "navgate render navdata/arena.json -o arena.svg --from 30,0,4 --to 4,3,24",
    .options =
        (const command_option[]){
            {"output", "FILE", "The picture to write", 'o'},
            {"from", "X,Y,Z", "Draw the route from here", 0},
            {"to", "X,Y,Z", "And to here", 0},
            {"islands", NULL, "Fill by island, even if there are several areas", 0},
            TRIP_OPTIONS,
            {0},
        },
    .run = run,
};
REGISTER_COMMAND(render)
