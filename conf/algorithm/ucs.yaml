# UCS (Bernadó-Mansilla and Garrell 2003), which is told each right answer.
preset: xcs

nu: 10.0
credit: supervised
explore_regime: always
