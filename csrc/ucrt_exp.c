/* MinGW links an exp of its own, which rounds differently from the one that Python calls in
 * ucrtbase.dll. This definition takes its place. */
#ifdef EXP_FROM_UCRT
extern double (*__imp_exp)(double);

double exp(double x) { return __imp_exp(x); }
#else
typedef int nothing_to_compile;
#endif
