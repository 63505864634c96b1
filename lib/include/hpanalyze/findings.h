/* What stands out in a profile, and which sites keep growing. */
#ifndef HPANALYZE_H
#error "Include <hpanalyze/hpanalyze.h>, which includes this file."
#endif
