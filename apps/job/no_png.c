/* Takes the place of png.c in a build without cairo. */
#include "job/png.h"

void write_png(hpa_output *output, const hpa_drawing *drawing)
{
    (void)drawing;
    hpa_fail(output->pool, HPA_UNSUPPORTED,
             "this hpanalyze was built without cairo and cannot draw PNG; write SVG instead");
}
