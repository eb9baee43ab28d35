error('broken')
